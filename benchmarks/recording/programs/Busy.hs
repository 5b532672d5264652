import qualified Data.IntMap.Strict as IntMap
import Data.List (foldl', sort)
import System.Environment (getArgs)

data Item = Item {name :: !String, price :: !Int} deriving (Eq, Ord)

data Shop = Shop !Int !(IntMap.IntMap [Item])

makeOrder :: Int -> [Item]
makeOrder number = sort [Item ("item-" ++ show ((number * 31 + i * 7919) `mod` 100003)) i | i <- [0 .. 49]]

serve :: Shop -> Int -> Shop
serve (Shop total cache) number = Shop (total + sum (map (length . name) order)) kept
  where
    order = makeOrder number
    kept
      | number < 2500 = IntMap.insert number order cache
      | number `mod` 10 == 0 = IntMap.insert (number `div` 10 `mod` 2500) order cache
      | otherwise = cache

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  let Shop total cache = foldl' serve (Shop 0 IntMap.empty) [0 .. rounds * 1000 - 1]
  print (total + IntMap.size cache)
